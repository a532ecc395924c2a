"""Camera raw files, through LibRaw."""

from pathlib import Path

import rawpy

from oakgall.files import open_file
from oakgall.sources.images.formats import DecodeRequest, Frame, UnusableImageError, check_size


def decode(path: Path, request: DecodeRequest) -> Frame:
    """Return the sensor's own channels, proportional to light, or an ordinary rendering if grey is asked."""
    try:
        with open_file(path) as file, rawpy.imread(file) as raw:
            check_size(raw.sizes.width, raw.sizes.height)
            if request.grey:
                pixels = raw.postprocess(use_camera_wb=True)
            else:
                # No white balance or colour matrix: both would move the level at which a channel clips.
                pixels = raw.postprocess(
                    demosaic_algorithm=rawpy.DemosaicAlgorithm.LINEAR,
                    output_color=rawpy.ColorSpace.raw,
                    user_wb=[1, 1, 1, 1],
                    gamma=(1, 1),
                    no_auto_bright=True,
                    adjust_maximum_thr=0,
                    output_bps=16,
                )
    except rawpy.LibRawError as error:
        raise UnusableImageError(
            "is a camera raw file that LibRaw cannot read. If other programs open it, convert it to DNG. "
            "If not, copy it again."
        ) from error
    pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels[..., :3]
    return Frame(pixels, pixels.shape[1], pixels.shape[0])  # LibRaw has turned it upright
