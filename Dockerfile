FROM python:3.12-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1

COPY . /source
RUN pip install --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --uid 10001 --create-home intake \
    && install --directory --owner intake --mode 700 /data

USER 10001
WORKDIR /home/intake
ENV INTAKE_DATA_DIR=/data

HEALTHCHECK --interval=30s --timeout=15s --start-period=60s CMD ["intake", "health"]
ENTRYPOINT ["intake"]
CMD ["serve"]
