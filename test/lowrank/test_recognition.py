import numpy as np

from rpca_map_cleaner.loading.frames import THUMBNAIL, read_pictures
from rpca_map_cleaner.lowrank.recognition import Gallery, Verdict


def test_one_sample_a_label_is_enough():
    samples = np.eye(3, 8)
    match = Gallery(samples, ["a", "b", "c"]).match(samples[1] + 0.01)
    assert (match.verdict, match.label, match.nearest) == (Verdict.KNOWN, "b", 1)


def test_what_is_of_the_gallerys_kind_and_what_is_not():
    rng = np.random.default_rng(0)
    modes = rng.standard_normal((3, 40))

    def samples(count):
        return rng.standard_normal((count, 3)) @ modes + 0.05 * rng.standard_normal((count, 40))

    gallery = Gallery(samples(30), list("abcdefghij") * 3)
    assert len(gallery.subspace.modes) == 3  # and none for the noise
    strangers = [gallery.match(sample).verdict for sample in samples(300)]
    assert strangers.count(Verdict.FOREIGN) < 10  # a Gaussian's tail, past three deviations
    far_out = gallery.subspace.reconstruct(np.array([100.0, 0, 0]))
    assert gallery.match(far_out).verdict is Verdict.FOREIGN


def test_faces_are_recognised_as_well_as_by_plain_eigenfaces(shared_data):
    def faces(numbers):
        paths = [shared_data / f"faces/s{who}/{n}.pgm" for who in range(1, 41) for n in numbers]
        return read_pictures(paths, THUMBNAIL).matrix.T, [path.parent.name for path in paths]

    gallery, (queries, labels) = Gallery(*faces(range(1, 6))), faces(range(6, 11))
    matches = [gallery.match(query) for query in queries]
    right = np.array([match.label for match in matches]) == labels
    named = np.array([match.verdict is Verdict.KNOWN for match in matches])
    assert right.mean() >= 0.89
    assert named.mean() >= 0.7
    assert right[named].mean() >= 0.98


def test_a_new_face_is_still_a_face(shared_data):
    paths = [shared_data / f"faces/s{who}/{n}.pgm" for who in range(1, 41) for n in range(1, 6)]
    faces = read_pictures(paths, THUMBNAIL).matrix.T
    gallery = Gallery(faces[:100], [path.parent.name for path in paths[:100]])
    assert all(gallery.match(face).verdict is not Verdict.FOREIGN for face in faces[100:])
