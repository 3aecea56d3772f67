"""`seqfer methods`"""

from .terminal import print_table


def methods() -> None:
    """List the methods that train and evaluate take as --method."""
    from seqfer.learning.registry import in_order, kind_of, method_named, summary_of

    rows = []
    for name in in_order():
        extra = method_named(name).extra
        rows.append(
            (name, kind_of(name), summary_of(name) + (f" (training needs the extra '{extra}')" if extra else ""))
        )
    print_table(("method", "judges", "how"), rows)
