# One image for hubs and workers. It has not been built: see docs/scaling.md.
FROM python:3.11-slim-bookworm

# More Tesseract languages, such as "fra chi-sim".
ARG LANGUAGES=""
ARG EXTRAS="fleet,postgres,redis,s3"

RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-dejavu-core libmagic1 tesseract-ocr \
        $(for name in $LANGUAGES; do echo "tesseract-ocr-$name"; done) \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=target=/source pip install --no-cache-dir --constraint /source/requirements.lock "/source[$EXTRAS]"

RUN useradd --system --home-dir /var/lib/sheaf sheaf && install -d -m 0700 -o sheaf /var/lib/sheaf
USER sheaf
ENV SHEAF_STATE=/var/lib/sheaf/state SHEAF_HOST=0.0.0.0
VOLUME /var/lib/sheaf
EXPOSE 8787
ENTRYPOINT ["sheaf"]
CMD ["serve"]
