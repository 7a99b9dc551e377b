# Untested: no Docker engine has built this file yet.
FROM python:3.13-slim

COPY requirements.txt /src/
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --system ladderkeep \
    && install --directory --owner ladderkeep --mode 0700 /data

USER ladderkeep
WORKDIR /data
ENV LADDERKEEP_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["ladderkeep"]
CMD ["serve", "--host", "0.0.0.0"]
