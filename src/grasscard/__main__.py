import sys

from grasscard.cli import main

sys.exit(main())
