"""The Teach feature lets a teacher make a course, present its scenes and set its worksheets.

Start reading at course_dialog.py.
"""
