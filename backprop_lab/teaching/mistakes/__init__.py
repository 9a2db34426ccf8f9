"""The usual mistakes in backpropagation, which the checker and the worksheets recognise.

Start with descriptions.py, which names each mistake. backprop_stages.py splits a correct
backpropagation into stages, and known_mistakes.py makes each mistake by overriding some of them.
mistaken_rules.py offers the mistakes as rules to train with, as `bl.mistakes`.
"""
