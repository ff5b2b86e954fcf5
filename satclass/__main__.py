import sys

from satclass.cli import main

sys.exit(main())
