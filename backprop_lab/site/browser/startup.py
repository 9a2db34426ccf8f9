"""JupyterLite runs this in the student's namespace when a kernel starts, so it leaves no names."""

import backprop_lab.site.browser.lite_kernel

backprop_lab.site.browser.lite_kernel.prepare()
del backprop_lab
