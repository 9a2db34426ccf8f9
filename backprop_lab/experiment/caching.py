"""Working something out once for each dataset or snapshot, rather than for each panel or frame."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary


def cached_per_object[Subject, Result](
    function: Callable[[Subject], Result],
) -> Callable[[Subject], Result]:
    """For as long as its subject lives. The result must not refer to the subject."""
    results: WeakKeyDictionary[Subject, Result] = WeakKeyDictionary()

    @wraps(function)
    def recall(subject: Subject) -> Result:
        if subject not in results:
            results[subject] = function(subject)
        return results[subject]

    return recall
