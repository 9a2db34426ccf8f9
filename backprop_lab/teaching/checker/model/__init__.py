"""`check_model`, which tests whether a network in any style is trained by gradient descent.

Start with check_model.py, which runs these steps and gives the verdict:

1. learner_model.py runs the learner's code, and finds which of its numbers are the weights.
2. jacobian.py measures the updates and the true derivatives, at several sets of random weights.
3. gradient_fit.py compares the updates with the gradient of each likely loss.
4. If layer_recognition.py has found fully connected layers, layer_mistakes.py names the mistakes.
"""
