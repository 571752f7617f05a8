FROM python:3.12-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1

# The image uses a real MongoDB, so it leaves out SecantusDB, which is GPL-2.0. Only `intake copy-to` needs it.
ARG EMBEDDED_DATABASE=no

COPY . /source
RUN pip install --constraint /source/constraints.txt /source \
    && if [ "$EMBEDDED_DATABASE" = no ]; then pip uninstall --yes secantusdb; fi \
    && rm -r /source \
    && useradd --uid 10001 --create-home intake \
    && install --directory --owner intake --mode 700 /data

USER 10001
WORKDIR /home/intake
ENV INTAKE_DATA_DIR=/data

HEALTHCHECK --interval=30s --timeout=15s --start-period=60s CMD ["intake", "health"]
ENTRYPOINT ["intake"]
CMD ["serve"]
