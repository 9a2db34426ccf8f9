"""Showing a widget in a notebook, so that the saved notebook says how to bring it back."""

from IPython.display import display
from ipywidgets import VBox

# A reopened notebook has no widget, and says "model not found" or, for ever, "Loading widget...".
# This note takes the place of those. It waits, since a live widget is also missing at first.
NOTE = """\
<style>
.bl-run-again { display: none; }
.jp-Notebook .jp-OutputArea-child:not(:has(> * > .bl)) + * .bl-run-again {
  display: block;
  animation: bl-wait 3s;
}
.jp-Notebook .jp-OutputArea-child:not(:has(> * > .bl)):has(+ * .bl-run-again) { display: none; }
@keyframes bl-wait { from, to { visibility: hidden; } }
</style>
<p class="bl-run-again"><i>To bring this back, run the cells above and then this one.</i></p>"""


class LiveBox(VBox):
    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_(), raw=True)
        display({"text/html": NOTE}, raw=True)
