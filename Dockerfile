FROM python:3.11-slim AS build
RUN python -m venv /opt/reconsider
ENV PATH=/opt/reconsider/bin:$PATH PIP_NO_CACHE_DIR=1
# First, and from PyTorch's own index: PyPI's build brings gigabytes of CUDA libraries.
RUN pip install --no-deps "torch>=2.13" --index-url https://download.pytorch.org/whl/cpu
COPY . /source
RUN pip install "/source[postgres]"

FROM python:3.11-slim
COPY --from=build /opt/reconsider /opt/reconsider
RUN useradd --uid 10001 --create-home reconsider && install -d -m 700 -o reconsider /data
ENV PATH=/opt/reconsider/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    RECONSIDER_HOME=/data \
    HF_HOME=/data/models
USER 10001
WORKDIR /data
VOLUME /data
ENTRYPOINT ["reconsider"]
CMD ["run"]
