"""Arguments that stand for an unknown number of shell words."""


class UnknownWords(str):
    """An argument that the shell may split into any number of arguments."""


class TruncatedExpansion(UnknownWords):
    """An argument that stands for more words of a brace expansion than are analyzed."""
