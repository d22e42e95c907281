"""`python -m hrl_abstraction` is `hrl`."""

import sys

from hrl_abstraction.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
