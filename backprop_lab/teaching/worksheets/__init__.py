"""Worksheets, on which a student works out one weight update by hand.

Start with paper.py, which makes one student's paper, and then marking.py, which marks it.
paper_text.py and printing.py show a paper. submissions.py and class_marking.py mark a whole class.
"""
