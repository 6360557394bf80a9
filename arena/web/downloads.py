"""Responses that a browser saves as a file."""

from urllib.parse import quote

from fastapi import Response


def download(content: bytes | str, file_name: str, media_type: str = "application/octet-stream") -> Response:
    escaped = quote(file_name, safe="")
    named = f'filename="{escaped}"' if escaped == file_name else f"filename*=utf-8''{escaped}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": f"attachment; {named}"})
