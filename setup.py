"""All package metadata, for pip and colcon alike."""

import os
from pathlib import Path

from setuptools import find_packages, setup

NAME = "rpca_map_cleaner"
ROSBAGS = "rosbags>=0.11.7"


def files_in(folder: str) -> list[str]:
    return sorted(str(path) for path in Path(folder).glob("*.*"))


data_files = [
    ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
    (f"share/{NAME}", ["package.xml"]),
    (f"share/{NAME}/launch", files_in("launch")),
    (f"share/{NAME}/config", files_in("config")),
    (f"share/{NAME}/examples", files_in("examples")),
]
if "COLCON" in os.environ:  # pip puts the command on PATH by itself
    data_files.append(("bin", ["resource/rpca-map"]))

setup(
    name=NAME,
    version="0.1.0",
    description="Clean 2D lidar maps with Robust PCA, live or from files, for Nav2 and Gazebo",
    maintainer="Rpcamapcleaner maintainers",
    maintainer_email="maintainers@users.noreply.rpcamapcleaner.example",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed", "review/page/*"]},
    data_files=data_files,
    install_requires=[
        "numpy>=1.21.5",
        "opencv-python-headless>=4.5.4",
        "Pillow>=9.0.1",
        "PyYAML>=5.4.1",
        "scipy>=1.8",
        "tqdm",
    ],
    extras_require={
        "bags": [ROSBAGS],
        "all": [ROSBAGS, "matplotlib", "scikit-learn"],
        "test": ["pytest"],
    },
    entry_points={
        "console_scripts": [
            f"rpca-map = {NAME}.cli.main:main",
            f"map_cleaner = {NAME}.ros.main:map_cleaner",
            f"sim_lidar = {NAME}.ros.main:sim_lidar",
            f"world_map = {NAME}.ros.main:world_map",
        ]
    },
)
