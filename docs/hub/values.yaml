# For the Zero to JupyterHub chart. docs/hosting.md explains the sizes.
singleuser:
  image:
    # Build it with: jupyter-repo2docker --no-run --user-name jovyan --user-id 1000 --image-name NAME:TAG .
    name: YOUR-REGISTRY/backprop-lab
    tag: "0.1.0"
  cmd: jupyterhub-singleuser
  defaultUrl: /lab
  memory:
    guarantee: 600M
    limit: 2G
  cpu:
    guarantee: 0.2
    limit: 1
  storage:
    capacity: 1Gi
  extraEnv:
    OPENBLAS_NUM_THREADS: "1"
  extraFiles:
    cull-kernels:
      mountPath: /etc/jupyter/jupyter_server_config.json
      data:
        MappingKernelManager:
          cull_idle_timeout: 600
          cull_interval: 60
cull:
  enabled: true
  timeout: 3600
