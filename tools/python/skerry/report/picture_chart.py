"""An image filter's input, what is wanted of it, and what it gives, side by side."""

from ..reader.predictions import Pictures
from ..reader.summary import Summary
from .drawing import WIDE, Chart, new_figure


def picture_chart(pictures: Pictures, summary: Summary) -> Chart:
    height, width, planes = pictures.images["input"].shape
    figure = new_figure(WIDE, 0.4 + WIDE / 3 * min(max(height / width, 0.2), 1.5))
    for axes, (name, image) in zip(figure.subplots(1, 3), pictures.images.items(), strict=True):
        shown = image if planes > 1 else image[:, :, 0]
        axes.imshow(shown, cmap="gray", vmin=0, vmax=255, interpolation="none")
        axes.set_title(name)
        axes.set_axis_off()
    notes = [f"The first {'validation' if summary.test else 'training'} pair."]
    if (height, width) != (pictures.height, pictures.width):
        whole = f"{pictures.width} × {pictures.height}"
        notes.append(f"These are the middle {width} × {height} pixels of {whole}.")
    return Chart(figure, notes)
