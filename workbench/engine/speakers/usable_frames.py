"""The usable labels of the classifier that knows the roster."""

from workbench.engine.analysis.blocks import join, split_into_blocks
from workbench.engine.analysis.roster_usable import (
    REACH_FRAMES,
    ROSTER_CLASSIFIER,
    roster_features,
    usable_probability,
)
from workbench.engine.analysis.usable import UsableVotes
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.progress import Progress, ignore_progress, steps


def usable_on_roster(
    analysis: VoiceAnalysis, roster: Roster, frames: range, progress: Progress = ignore_progress
) -> UsableVotes:
    """For each of `frames`, whether its nearest codebook is likely to be its speaker's own.

    `roster` holds the codebooks of two people or more. Who speaks need not be known.
    """
    parts = []
    for block, _ in steps(split_into_blocks(frames), progress):
        context = analysis.frames[max(block.start - REACH_FRAMES, 0) : block.stop + REACH_FRAMES]
        distances = -VQ.score_block(analysis, context, roster.models_for(VQ))
        features = roster_features(distances, analysis.noise_cues(context))
        shares = usable_probability(analysis.models[ROSTER_CLASSIFIER], features)
        parts.append(analysis.labelled(block, shares[block.start - context.start :][: len(block)]))
    return join(parts)
