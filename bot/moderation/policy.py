"""From the detector's verdict and a server's settings to an action."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.moderation.posts import Origin, Post
from bot.moderation.settings import GuildSettings, Mode
from detector import Action, Analysis, Category, Rules

_STRENGTH = {Action.NONE: 0, Action.REVIEW: 1, Action.WARN: 2}


@dataclass(frozen=True, slots=True)
class Finding:
    """The worst passage of a post, and what to do about it."""

    post: Post
    origin: Origin
    analysis: Analysis
    action: Action


def is_exempt(settings: GuildSettings, post: Post) -> bool:
    """Whether the post must not be read at all."""
    return (
        settings.mode is Mode.PAUSED
        or not settings.ignored_channels.isdisjoint(post.channels)
        or not settings.exempt_roles.isdisjoint(post.role_ids)
    )


def in_channel(settings: GuildSettings, channels: Sequence[int]) -> GuildSettings:
    """The settings with overrides applied; `channels` runs from thread to category."""
    for channel_id in reversed(channels):
        if override := settings.overrides.get(channel_id):
            settings = settings.model_copy(update=override.model_dump(exclude_none=True))
    return settings


def rules_for(settings: GuildSettings) -> Rules:
    """What the detector needs to know of the settings."""
    name_swearing = settings.swearing is not Action.NONE
    return Rules(settings.sensitivity, settings.allowed, settings.blocked, name_swearing)


def decide(analysis: Analysis, settings: GuildSettings) -> Action:
    """The action for one text. A setting caps the action; it never makes a doubt a warning."""
    if any(word.blocked for word in analysis.words):
        return Action.WARN
    match analysis.category:
        case Category.HATE:
            action = _milder(analysis.action, settings.hate)
        case Category.INSULT:
            action = _milder(analysis.action, settings.insult)
        case Category.SWEARING:
            action = settings.swearing
        case _:
            return analysis.action
    demoted = [w.key in settings.demoted and not (w.protected or w.slur) for w in analysis.words]
    if demoted and all(demoted) and analysis.category is not Category.HATE:
        return _milder(action, Action.REVIEW)
    return action


def judge(post: Post, analyses: Sequence[Analysis], settings: GuildSettings) -> Finding:
    """The finding for a post, given one analysis for each of its passages."""
    findings = []
    for (origin, _), analysis in zip(post.passages, analyses, strict=True):
        action = decide(analysis, settings)
        # People forward abuse to report it, and Discord does not say who renamed a thread.
        if origin is Origin.FORWARD or (origin is Origin.TITLE and post.edited):
            action = _milder(action, Action.REVIEW)
        findings.append(Finding(post, origin, analysis, action))
    return max(findings, key=lambda f: (_STRENGTH[f.action], f.analysis.category is Category.HATE))


def _milder(first: Action, second: Action) -> Action:
    return min(first, second, key=_STRENGTH.__getitem__)
