"""`python -m oakgall` runs the command line."""

from oakgall.cli.main import main

main()
