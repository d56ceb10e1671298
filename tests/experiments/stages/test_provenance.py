import pytest

from elmolex.experiments.stages.provenance import describe_processor


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("fpu avx2", "AMD EPYC"),
        ("avx2 avx512_vnni", "AMD EPYC with VNNI"),
        ("avx512_vnni avx512_bf16 sha_ni", "AMD EPYC with bf16 and VNNI"),
    ],
)
def test_processors_of_one_name_are_told_apart_by_their_precisions(flags, expected):
    assert describe_processor(f"model name\t: AMD EPYC\nflags\t\t: {flags}\n") == expected


def test_a_processor_with_no_model_name_has_no_description():
    assert describe_processor("processor\t: 0\nFeatures\t: fp asimd\n") is None
