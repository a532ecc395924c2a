"""The errors that users see. Each message says what is wrong, where, and what to do."""


class OakgallError(Exception):
    """A failure with a message that is meant for the user."""


class UsageError(OakgallError):
    """The request itself is wrong: a contradictory option, or a name that does not exist."""


class InputError(OakgallError):
    """A file cannot be read, or does not hold what it should."""


class UnseenError(InputError):
    """A file is missing or other than it was, which on a cluster's worker may be the cluster's fault."""


class CollectionError(OakgallError):
    """The collection cannot be opened or changed."""


class ClusterError(OakgallError):
    """A cluster cannot be reached, or cannot do the work. No file is at fault."""
