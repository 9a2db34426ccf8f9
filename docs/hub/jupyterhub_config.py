"""JupyterHub on one machine. Students log in with their accounts on it."""

c = get_config()  # noqa: F821

c.Authenticator.allow_all = True
# So that lab.link() in a notebook gives a whole address, and not only a path:
# c.JupyterHub.public_url = "https://hub.example.edu"
c.Spawner.default_url = "/lab"
# Small matrices gain nothing from threads, and a class would fight over them.
c.Spawner.environment = {"OPENBLAS_NUM_THREADS": "1"}
c.Spawner.args = [
    # Voilà leaves a kernel behind for each closed tab. One with a tab open is never culled.
    "--MappingKernelManager.cull_idle_timeout=600",
    "--MappingKernelManager.cull_interval=60",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
