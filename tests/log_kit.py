from popsizer_sessions import framing


def frames_of(data):
    """The header's frame first."""
    frames, start = [], len(framing.SIGNATURE)
    while found := framing.decode(data, start):
        frames.append(data[start : found[-1]])
        start = found[-1]
    return frames
