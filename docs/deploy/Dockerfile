FROM python:3.11-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 postgresql-client \
    && rm -r /var/lib/apt/lists/*
COPY . /src
RUN pip install --no-cache-dir -c /src/requirements.txt '/src[server]' && rm -r /src
RUN useradd --create-home --home-dir /srv/zorlek zorlek
USER zorlek
ENV DJANGO_SETTINGS_MODULE=zorlek.settings ZORLEK_DATA_DIR=/srv/zorlek/data
CMD ["zorlek", "serve", "--bind", "0.0.0.0:8000"]
