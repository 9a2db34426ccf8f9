"""Run by JupyterLite's kernel as it starts, among the student's own names."""

import backprop_lab.site.browser.lite_kernel

backprop_lab.site.browser.lite_kernel.prepare()
del backprop_lab
