"""What the status and the curve measure a run by: its loss, its SSE or its accuracy."""

from typing import NamedTuple

from ..engine.losses import SSE
from ..engine.matrices import Layers
from ..engine.scores import EvaluationSet, epoch_loss_at, score
from .plan import Plan
from .settings.declarations import ACCURACY, LOSS, SQUARES


class Metric(NamedTuple):
    measure: str  # a value of that setting, but never auto
    title: str


BY_SSE, BY_ACCURACY = Metric(SQUARES, "SSE"), Metric(ACCURACY, "Accuracy")


def by_loss(plan: Plan) -> Metric:
    title = plan.method.loss_title
    if title == BY_SSE.title:
        return BY_SSE
    return Metric(LOSS, title[0].upper() + title[1:])


def on_offer(plan: Plan) -> list[Metric]:
    offered = list(dict.fromkeys([by_loss(plan), BY_SSE]))
    if plan.data.labels is not None:
        offered.append(BY_ACCURACY)
    return offered


def metric_for(plan: Plan) -> Metric:
    """Unless the user has chosen, the loss in use; but Raizada's is shown as he did, unhalved."""
    for yardstick in on_offer(plan):
        if yardstick.measure == plan.settings.measure:
            return yardstick
    if plan.method.loss_title == SSE.title:
        return BY_SSE
    return by_loss(plan)


def reading(yardstick: Metric, plan: Plan, weights: Layers) -> float:
    """For these very weights, over the whole training set."""
    schedule, method = plan.schedule, plan.method
    if yardstick.measure == ACCURACY:
        exam = EvaluationSet(schedule.inputs, schedule.targets, plan.data.labels)
        return score(weights, exam, method).accuracy
    wants_loss = yardstick.measure == LOSS
    found = score(
        weights, EvaluationSet(schedule.inputs, schedule.targets, wants_loss=wants_loss), method
    )
    if wants_loss:
        return epoch_loss_at(weights, found.loss, schedule, method)
    return found.sse
