"""The ways in which a download fails, which decide whether to ask again."""

from oakgall.errors import InputError


class ServerError(InputError):
    """The server refuses or fails, so that its other pages would fare no better."""

    whole_server = True  # False if it may concern a few pages only, such as those under copyright


class WithheldError(ServerError):
    whole_server = False


class ForbiddenError(WithheldError):
    """Some servers forbid only a picture above a certain size."""


class NotOfferedError(InputError):
    """The server has no such thing, though it may give it in another size or spelling."""


class PassingError(ServerError):
    """A failure after which it is worth asking again."""

    def __init__(
        self, message: str, wait: float | None = None, attempts: int = 3, whole_server: bool = True
    ) -> None:
        super().__init__(message)
        self.wait, self.attempts, self.whole_server = wait, attempts, whole_server


def too_large(source: str, limit: int) -> InputError:
    return InputError(
        f"{source} is larger than the limit of {limit // 10**6} MB. If it is what it should be, "
        "download the book in a browser and add its files."
    )
