"""What a response or a page of the docs shows."""

import html
import json
import re

CODE_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def charts_in(response):
    specs = re.findall(r'data-chart="(.*?)"', response.text)
    return [json.loads(html.unescape(spec)) for spec in specs]
