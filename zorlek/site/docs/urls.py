from django.urls import path, re_path

from zorlek.site.docs import views

urlpatterns = [
    path("docs/", views.index, name="docs"),
    path("docs/<slug:name>/", views.doc, name="doc"),
    path("docs/<slug:name>.md", views.doc_markdown, name="doc-markdown"),
    path("llms.txt", views.llms_txt, name="llms-txt"),
    re_path(r"^docs/(?P<name>[\w/-]+\.png)$", views.image, name="doc-image"),
    path("terms/", views.policy, {"name": "terms"}, name="terms"),
    path("privacy/", views.policy, {"name": "privacy"}, name="privacy"),
]
