# docker build --tag tallytree .                       for any machine
# docker build --target cuda --tag tallytree:cuda .    for NVIDIA GPUs; run it with --gpus all
#
# `serve` listens on every address of the container, so it needs TALLYTREE_API_KEYS or --allow-anonymous.

ARG BASE=python:3.12-slim-trixie

FROM $BASE AS cpu-wheel
COPY . /source
RUN TALLYTREE_CUDA=0 pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source

# The build fetches NVIDIA's compiler wheels.
FROM $BASE AS cuda-wheel
RUN apt-get update && apt-get install --yes --no-install-recommends g++
COPY . /source
RUN TALLYTREE_CUDA=1 pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source

# Any user may write to its two folders, so the image runs under `--user` too.
FROM $BASE AS runtime
RUN useradd --create-home --uid 10001 tallytree \
    && install --directory --mode 1777 --owner tallytree --group tallytree /data /var/cache/tallytree
ENV NUMBA_CACHE_DIR=/var/cache/tallytree \
    PYTHONUNBUFFERED=1 \
    TALLYTREE_DATA_DIR=/data \
    TALLYTREE_HOST=0.0.0.0
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tallytree"]
CMD ["serve"]

# The CUDA runtime is linked in, so the image needs only the host's driver.
FROM runtime AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN --mount=from=cuda-wheel,source=/wheel,target=/wheel pip install --no-cache-dir "$(echo /wheel/*.whl)[s3]"
USER tallytree
RUN python -c "from tallytree_workers.tasks import warm_up; warm_up(gpu=False)" \
    && chmod -R a+rwX /var/cache/tallytree/*

FROM runtime AS cpu
RUN --mount=from=cpu-wheel,source=/wheel,target=/wheel pip install --no-cache-dir "$(echo /wheel/*.whl)[s3]"
USER tallytree
RUN python -c "from tallytree_workers.tasks import warm_up; warm_up(gpu=False)" \
    && chmod -R a+rwX /var/cache/tallytree/*
