from itertools import islice

import cv2
import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from rpca_map_cleaner.evidence.pictures.cleaner import ImageCleaner
from rpca_map_cleaner.evidence.pictures.settings import ImageSettings
from rpca_map_cleaner.formats.messages import grid_from_message, picture_from_message
from rpca_map_cleaner.ros.messages import header_message, image_message
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import sweeps
from rpca_map_cleaner.sim.pictures import render
from rpca_map_cleaner.sim.routes import Route, open_spot


def pictures(count):
    stream = sweeps(office(), Route.standing(open_spot(office())), interval=0.5)
    return [render(sweep.scan, size=200) for sweep in islice(stream, count)]


def cleaned_by_the_library(frames, resolution=0.05):
    cleaner = ImageCleaner()
    for frame in frames:
        cleaner.add(frame)
    return cleaner.snapshot().solve(ImageSettings(resolution))


def test_a_stream_is_cleaned_across_time_until_time_jumps_back(rig, start_cleaner):
    cleaner = start_cleaner(input="image", publish_period=0.1)
    images = rig.listen(Image, "scan_image_clean", 10)
    publisher = cleaner.connect(Image, "scan_image", 10)
    broken = image_message(pictures(1)[0], header_message("laser", 1))
    broken.step += 1
    publisher.publish(broken)
    cleaner.wait_for_log("skipped a message on /scan_image")

    frames = pictures(9)
    for index, frame in enumerate(frames):
        publisher.publish(image_message(frame, header_message("laser", 10 + index)))
    expected = cleaned_by_the_library(frames)
    assert expected.is_across_time
    cleaner.wait_for_map(lambda grid: grid == expected.grid)
    rig.wait("the picture", lambda: images and images[-1].header == header_message("laser", 18))
    assert np.array_equal(picture_from_message(images[-1]), expected.picture)

    publisher.publish(image_message(frames[0], header_message("laser", 2)))
    alone = cleaned_by_the_library(frames[:1])
    cleaner.wait_for_map(lambda grid: grid == alone.grid)


def test_a_compressed_colour_picture_is_found_beside_a_remapped_topic(rig, start_cleaner):
    cleaner = start_cleaner("-r", "scan_image:=view", input="image", resolution=0.1)
    images = rig.listen(Image, "scan_image_clean", 10)
    frame = np.dstack([255 - pictures(1)[0], np.zeros((200, 200, 2), np.uint8)])
    png = cv2.imencode(".png", frame)[1].tobytes()
    cleaner.connect(CompressedImage, "view/compressed", qos_profile_sensor_data).publish(
        CompressedImage(header=header_message("laser", 1), format="png", data=png)
    )
    expected = cleaned_by_the_library([frame], 0.1)
    cleaner.wait_for_map(lambda grid: grid == expected.grid)
    assert np.array_equal(picture_from_message(rig.wait("it", lambda: images)[0]), expected.picture)


def test_the_simulated_lidar_renders_pictures_that_the_node_takes(rig, start_cleaner):
    cleaner = start_cleaner(input="image")
    rig.start("sim_lidar", parameters={"publish_image": True, "speed": 0})
    first = rig.wait("a map", lambda: cleaner.maps)[0]
    assert first.header.frame_id == "laser"
    assert (grid_from_message(first).cells == 100).sum() > 100
