"""Shows an image from the data that the session itself holds."""

import base64

from PySide6.QtCore import QBuffer, QByteArray, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.errors import InspectorError
from inspector.model import Media

MOST_SIDE_PX = 8192
MOST_PIXELS = 25_000_000
_MOST_BASE64_CHARS = 30_000_000
_KEPT_SIDE_PX = 2400
# Named, so that Qt tries no other decoder: SVG can refer to files.
_DECODERS = {"image/png": b"png", "image/jpeg": b"jpeg", "image/gif": b"gif", "image/webp": b"webp"}


def decoded(media: Media) -> QImage:
    if not (encoded := media.base64):
        raise InspectorError("The file holds no picture here, and paths and URLs are never opened.")
    if media.mime_type not in _DECODERS:
        raise InspectorError("Only PNG, JPEG, GIF and WebP images are shown.")
    if len(encoded) > _MOST_BASE64_CHARS:
        raise InspectorError("This image's data is too large to show.")
    buffer = QBuffer()
    try:
        buffer.setData(QByteArray(base64.b64decode(encoded)))
    except ValueError:
        raise InspectorError("This image's data is damaged.") from None
    reader = QImageReader(buffer, _DECODERS[media.mime_type])
    reader.setAutoDetectImageFormat(False)
    _check_size(media.width_px, media.height_px)
    _check_size(reader.size().width(), reader.size().height())
    image = reader.read()
    if image.isNull():
        raise InspectorError("This image could not be decoded.")
    if max(image.width(), image.height()) <= _KEPT_SIDE_PX:
        return image
    return _fitted(image, _KEPT_SIDE_PX, _KEPT_SIDE_PX)


def _check_size(width_px: int, height_px: int) -> None:
    if max(width_px, height_px) > MOST_SIDE_PX or width_px * height_px > MOST_PIXELS:
        raise InspectorError(f"At {width_px:,} by {height_px:,} this image is too large to show.")


def _fitted(image: QImage, width_px: int, height_px: int) -> QImage:
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.scaled(width_px, height_px, Qt.AspectRatioMode.KeepAspectRatio, smooth)


class Picture(QWidget):
    """Shrinks its image to fit, and never enlarges it."""

    def __init__(self) -> None:
        super().__init__()
        self.image = self._scaled = QImage()
        self._room = QSizeF()
        self.setAccessibleName("Image")

    def show_image(self, image: QImage) -> None:
        self.image, self._room = image, QSizeF()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatio()
        room = QSizeF(self.size().boundedTo(self.image.size())) * ratio
        if room.isEmpty():
            return
        if room != self._room:
            self._room = room
            self._scaled = _fitted(self.image, round(room.width()), round(room.height()))
        with QPainter(self) as painter:
            painter.drawImage(QRectF(QPointF(), QSizeF(self._scaled.size()) / ratio), self._scaled)
