import pytest

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "path", ["/", "/seasons/", "/rulebook/", "/docs/", "/accounts/login/", "/accounts/signup/"]
)
def test_a_new_site_has_its_pages(client, path):
    response = client.get(path)
    assert response.status_code == 200
    assert response.text.count("<h1") == 1
