import numpy as np
import pytest

from grasscard.core.counting import count_wide
from grasscard.core.scale import Scale
from grasscard.models.latent import em
from grasscard.models.latent.labels import class_probabilities


def crowd(categories, n=400, k=12, blanks=0.5):
    """Half of the raters guess."""
    rng = np.random.default_rng(categories)
    truth = rng.integers(categories, size=n)
    knows = rng.random((n, k)) < np.resize([0.8, 0], k)
    calls = np.where(knows, truth[:, None], rng.integers(categories, size=(n, k)))
    calls[:, 2:][rng.random((n, k - 2)) < blanks] = -1
    return calls.astype(np.int8), truth


def counted(calls, categories):
    names = [f"R{j}" for j in range(calls.shape[1])]
    return count_wide(calls, names, None, Scale("nominal", tuple("abcdefg"[:categories])))


def probabilities(calls, categories):
    found = counted(calls, categories)
    return class_probabilities(found.tally)[found.pattern]


def plain_em(calls, categories, steps):
    said = calls[:, :, None] == np.arange(categories)
    chance, prior = said.sum(axis=1) / said.sum(axis=(1, 2))[:, None], 0.5 / categories
    for _ in range(steps):
        table = np.einsum("ic,ija->jca", chance, said) + prior
        table /= table.sum(axis=2, keepdims=True)
        chance = (chance.sum(axis=0) + prior) * np.exp(
            np.einsum("ija,jca->ic", said, np.log(table))
        )
        chance /= chance.sum(axis=1, keepdims=True)
    return chance


@pytest.mark.parametrize(("categories", "k", "blanks"), [(2, 12, 0.5), (4, 12, 0.5), (3, 90, 0.95)])
def test_probabilities_are_those_of_plain_em_and_beat_the_vote(categories, k, blanks):
    calls, truth = crowd(categories, 1000, k, blanks)
    found = probabilities(calls, categories)
    assert found == pytest.approx(plain_em(calls, categories, 3), abs=1e-9)
    vote = plain_em(calls, categories, 0).argmax(axis=1)
    assert np.mean(found.argmax(axis=1) == truth) > np.mean(vote == truth) + 0.03


@pytest.mark.parametrize("categories", [2, 4])
def test_accelerated_em_ends_where_plain_em_does(categories):
    calls, _ = crowd(categories)
    tally, pattern, _ = counted(calls, categories)
    columns, weights = em.incidence(tally), tally.count[:, None].astype(float)
    options = {"answers": categories, "prior": 0.5 / categories, "tolerance": 1e-6}
    solved = em.solve(columns, weights, tally.votes.T / tally.size, most_steps=500, **options)
    found = em.posterior(columns, solved.cells[..., 0], categories).T[pattern]
    assert solved.converged.all()
    assert found == pytest.approx(plain_em(calls, categories, 300), abs=1e-5)


def test_renaming_the_categories_or_declaring_an_unused_one_changes_nothing():
    calls, _ = crowd(4)
    renamed = np.array([4, 0, 3, 1, -1], np.int8)
    found = probabilities(renamed[calls], 5)
    assert found[:, renamed[:4]] == pytest.approx(probabilities(calls, 4), abs=1e-9)
    assert not found[:, 2].any()


def test_one_answer_throughout_is_certain():
    assert probabilities(np.ones((5, 3), np.int8), 3).tolist() == [[0, 1, 0]] * 5
