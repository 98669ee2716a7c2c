from collections.abc import Sequence

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest
from ukplink.features.group import FeatureGroup
from ukplink.kb.schema import HAS_PAGE
from ukplink.text.hashing import mix_all
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import shares, sizes_of, sums_by


class Standing(FeatureGroup):
    """For KBs that keep red links: whether the entity has a page, the share of its rivals that
    do, and its share of the links among titles that are spelled alike."""

    name = "standing"
    tables = ("entities", "graph")
    columns = ("has_page", "rival_pages", "twin_popularity")

    def compute(self, batch: Batch) -> Sequence[Array]:
        has_page = batch.kb.column("flags", batch.entities) & HAS_PAGE > 0
        keys = batch.candidates.titles.words.text_keys()[batch.titles]
        _, twins = factorize(mix_all(keys ^ batch.lists, 0))
        return [
            has_page,
            sums_by(batch.lists, has_page, 0)[batch.lists] / sizes_of(batch.offsets)[batch.lists],
            shares(batch.popularity + 0.5, twins),
        ]

    def reason(self, contest: Contest) -> str | None:
        if contest.column == "has_page" and contest.leads and contest.rival:
            return f"{contest.title} has a page in the KB, and {contest.rival} has none."
        return None

    def doubt(self, contest: Contest) -> str | None:
        if contest.column == "has_page" and not contest.leads:
            return f"{contest.title} has no page in the KB."
        return None
