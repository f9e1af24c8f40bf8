"""`input: image`: clean rendered scans, across time while the view is still."""

import numpy as np
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CompressedImage, Image

from ..arrays import Pixels
from ..cleaning.edits.entries import Edits
from ..cleaning.settings import Settings
from ..evidence.pictures.cleaner import ImageCleaner
from ..evidence.pictures.settings import ImageSettings
from ..formats.messages import Message, picture_from_message
from ..scan import stamp_seconds
from ..transforms import TIME_JUMP
from .input import Cleaning, Input, Result
from .messages import image_message


class ImageInput(Input):
    """Listens to the raw topic and, as image_transport names it, the compressed one."""

    topic = "scan_image"
    _newest: tuple[Message, Pixels] | None  # a header and its picture

    def open(self) -> None:
        self.reset()
        self.topics.follow(Image, self.topic, self.receive, depth=10)
        self.topics.follow(CompressedImage, f"{self.source}/compressed", self.receive, depth=10)
        self._publish_image = self.topics.publisher(Image, "scan_image_clean", QoSProfile(depth=1))

    def add(self, message: Message) -> None:
        pixels, stamp = picture_from_message(message), stamp_seconds(message.header)
        if self._newest:
            header, earlier = self._newest
            if stamp == stamp_seconds(header) != 0 and np.array_equal(pixels, earlier):
                return  # the same frame, by another subscription
            if stamp < stamp_seconds(header) - TIME_JUMP:
                self.status.inform("time jumped back; starting over")
                self.reset()
        self._cleaner.add(pixels)
        self._newest, self.is_solved = (message.header, pixels), False

    def job(self) -> Cleaning | None:
        if self._newest is None:
            return None
        header, frames = self._newest[0], self._cleaner.snapshot()
        settings = self.parameters[ImageSettings]

        def solve(cleaning: Settings, edits: Edits) -> Result:
            solved = frames.solve(settings, cleaning, edits)
            return Result(header, solved.grid, solved.noise, picture=solved.picture)

        return solve

    def publish(self, result: Result) -> None:
        super().publish(result)
        if result.picture is not None:
            self._publish_image(image_message(result.picture, result.header))

    def reset(self) -> None:
        super().reset()
        self._cleaner = ImageCleaner()
        self._newest = None
