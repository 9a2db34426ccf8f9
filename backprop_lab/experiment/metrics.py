"""The metrics that the screen can show: the loss, the sum of squared errors, or the accuracy."""

from typing import NamedTuple

from ..engine.losses import SSE
from ..engine.matrices import Layers
from ..engine.scores import EvaluationSet, epoch_loss_at, score
from .plan import Plan
from .settings.declarations import ACCURACY, LOSS, SQUARED_ERROR


class Metric(NamedTuple):
    measure: str  # the value of the setting `measure` that chooses this metric
    title: str


SSE_METRIC, ACCURACY_METRIC = Metric(SQUARED_ERROR, "SSE"), Metric(ACCURACY, "Accuracy")


def loss_metric(plan: Plan) -> Metric:
    """Return the metric for the loss that a run with this plan minimises."""
    title = plan.method.loss_title
    if title == SSE_METRIC.title:
        return SSE_METRIC
    return Metric(LOSS, title[0].upper() + title[1:])


def available_metrics(plan: Plan) -> list[Metric]:
    metrics = list(dict.fromkeys([loss_metric(plan), SSE_METRIC]))
    if plan.data.labels is not None:  # Only classification has labels.
        metrics.append(ACCURACY_METRIC)
    return metrics


def metric_for(plan: Plan) -> Metric:
    """Return the metric that the user chose, or else the loss."""
    for metric in available_metrics(plan):
        if metric.measure == plan.settings.measure:
            return metric
    if plan.method.loss_title == SSE.title:  # If the loss is half the SSE, the SSE is shown.
        return SSE_METRIC
    return loss_metric(plan)


def measure_metric(metric: Metric, plan: Plan, weights: Layers) -> float:
    """Measure these weights on the whole training set."""
    schedule, method = plan.schedule, plan.method
    examples = EvaluationSet(schedule.inputs, schedule.targets)
    if metric.measure == ACCURACY:
        return score(weights, examples._replace(labels=plan.data.labels), method).accuracy
    if metric.measure == LOSS:
        total = score(weights, examples._replace(wants_loss=True), method).loss
        return epoch_loss_at(weights, total, schedule, method)
    return score(weights, examples, method).sse
