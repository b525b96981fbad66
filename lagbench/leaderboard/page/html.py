"""The one self-contained page. Every statistic on it is computed in Python; its script only shows them."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from lagbench.core.messages import listed
from lagbench.leaderboard.analysis.paired_runs import Runs
from lagbench.leaderboard.analysis.published import credits_of
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page import exhibits
from lagbench.leaderboard.page.figures import curves, display_names, time
from lagbench.leaderboard.page.rankings import metric_views
from lagbench.leaderboard.page.scopes import Scopes
from lagbench.leaderboard.page.vega_script import drawing_script, vega_script
from lagbench.leaderboard.tables import contents, markup, outside, text_table
from lagbench.plot.style import COLOURS, SHAPES
from lagbench.results.examples import MAX_VARIABLES
from lagbench.results.types import FAILURES, MethodInfo

# With Vega's script, this keeps the page under 5 MB. The examples get what the rest leaves of it.
_DATA_BYTES = 3_950_000


def page(tracks: Sequence[Standings], manual: str | None = None, has_runs: bool = True) -> str:
    """`manual` is the address to link to, and `has_runs` says that results.csv lies beside the page."""
    runs, results = tracks[0].runs, tracks[0].runs.results
    scopes, favourites = Scopes(tracks), curves.favourite_methods(tracks)
    views = metric_views(scopes, favourites)
    rates = exhibits.selection_rates(scopes)
    calibration = [exhibits.calibration(standings, favourites) for standings in tracks]
    order = dict.fromkeys(at for standings in tracks for at in standings.order.tolist())
    methods = [results.methods[label] for label in runs.labels]
    all_published = all(method.published_on for method in methods)
    tags = [[tag for tag in _tags(each) if tag != "published" or not all_published] for each in methods]
    names = display_names(runs)
    data = {
        "methods": [
            {"label": method.label, "tags": tags[at], "name": names[at], "baseline": method.control}
            for at, method in enumerate(methods)
        ],
        "order": [*order],
        "scopes": scopes.described(),
        "metrics": views,
        "rates": rates,
        "calibration": calibration,
        "time": time.empty_figure(),
        "marked": [runs.labels[names.index(name)] for name in favourites[: curves.MARKED]],
        "looks": {"color": COLOURS, "shape": SHAPES},
        "panels": [len(curves.panels(standings)) for standings in tracks],
    }
    data["examples"] = examples = exhibits.examples(scopes, _DATA_BYTES - exhibits.size_of(data))
    environment = Environment(
        loader=PackageLoader("lagbench.leaderboard.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    agreement = outside.agreement_table(tracks)
    return environment.get_template("page.html").render(
        provenance=results.provenance,
        extent=contents.extent(*tracks),
        n_runs=len(runs.frame),
        tracks=[standings.track for standings in tracks],
        fewer_metrics=len(views) < sum(runs.defined(name).any() for name in runs.metrics),
        has={key: any(view.get(key) for view in views) for key in ("duels", "sweeps", "costs")}
        | {"rates": bool(rates), "calibration": any(calibration)},
        n_examples=len(examples),
        n_scenarios=len(runs.scenarios),
        most_variables=MAX_VARIABLES,
        methods=[(at, methods[at]) for at in order],
        tags=tags,
        reasons=_reasons(runs),
        ranking=markup.html(table for table in map(contents.main_table, tracks) if table.rows),
        agreement=markup.html([agreement]) if agreement.rows else "",
        agreement_metric=tracks[0].metric.title,
        published=[markup.html([table]) for table in outside.published_tables(tracks)],
        credits=credits_of(tracks),
        manual=manual,
        has_runs=has_runs,
        data=htmlsafe_json_dumps(data, separators=(",", ":"), allow_nan=False),
        vega=vega_script(),
        drawing=drawing_script(),
    )


def _tags(method: MethodInfo) -> list[str]:
    """The page has room to explain more tags than other tables have."""
    further = {"developed on data": method.developed_on and not method.ours, "adapted": method.departs}
    return [*filter(None, text_table.tags(method).split(", ")), *filter(further.get, further)]


def _reasons(runs: Runs) -> dict[str, list[tuple[str, int]]]:
    """By method: how many runs went wrong or did not apply, by status. Reasons may hold private paths."""
    others = runs.frame[runs.frame["status"].isin([*FAILURES, "not_applicable"])]
    found: dict[str, list[tuple[str, int]]] = {}
    for (label, status), group in others.groupby(["method", "status"], observed=True):
        scenarios = listed(group["scenario"].unique().tolist())
        found.setdefault(str(label), []).append(
            (f"{str(status).replace('_', ' ')}, in {scenarios}", len(group))
        )
    return found
