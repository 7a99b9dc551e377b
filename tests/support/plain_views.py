"""Ordinary DRF views under the API's prefix, as somebody who knows nothing of our base class would write them."""

from django.http import Http404
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from config.urls import urlpatterns as real


class Undeclared(APIView):
    def get(self, request):
        return Response({"secret": 1})


class Numbers(serializers.Serializer):
    number = serializers.IntegerField(max_value=9)


class Declared(APIView):
    required_scope = "RATING_READ"

    def get(self, request):
        raise Http404

    def post(self, request):
        given = Numbers(data=request.data)
        given.is_valid(raise_exception=True)
        return Response(given.data)


urlpatterns = [
    path("api/integration/v1/undeclared", Undeclared.as_view()),
    path("api/integration/v1/declared", Declared.as_view()),
    *real,
]
