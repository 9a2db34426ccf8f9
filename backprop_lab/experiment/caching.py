"""A cache that computes a result once for each dataset or snapshot, and not for every frame."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary


def cached_per_object[Subject, Result](
    function: Callable[[Subject], Result],
) -> Callable[[Subject], Result]:
    """Keep each result until its argument is freed. A result that refers to it prevents that."""
    results: WeakKeyDictionary[Subject, Result] = WeakKeyDictionary()

    @wraps(function)
    def cached(subject: Subject) -> Result:
        if subject not in results:
            results[subject] = function(subject)
        return results[subject]

    return cached
