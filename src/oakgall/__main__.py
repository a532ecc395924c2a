"""The `oakgall` program, and `python -m oakgall`."""

from oakgall.cli.stopping import stopping_at_ctrl_c
from oakgall.cli.supervisor import supervise


def main() -> None:
    supervise()
    with stopping_at_ctrl_c():  # before the imports, which are most of a short command
        from oakgall.cli.main import main

        main()


if __name__ == "__main__":
    main()
