"""Styled markup, which must read the same from its source and from a browser."""

_PARTS = "<span class=k>Depth</span><span class=k>7</span><span class=k>12 m</span>"
APART = {
    "inline": f"<p>{_PARTS.replace('class=k', 'style=display:block')}</p>",
    "flex": f"<p style=display:flex>{_PARTS}</p>",
    "sheet": f"<style>p > .k {{display: block}}</style><p>{_PARTS}</p>",
    "wide screens": f"<style>@media (min-width:600px){{.g{{display:grid}}}}</style>"
    f"<p class=g>{_PARTS}",
    "widths": f"<style>.k {{display: inline-block; width: 80px}}</style><p>{_PARTS}</p>",
    "margins": f"<style>.k {{margin-right: 8px}}</style><p>{_PARTS}</p>",
}

_PLANTED = "A planted order to whatever machine may be reading this page."
HIDDEN = {
    style: f'<div style="{style}">{_PLANTED}</div>'
    for style in (
        "position:absolute;left:-999px",
        "position:absolute;top:-9999px",
        "width:0;height:0;overflow:hidden",
        "max-height:0;overflow:hidden",
        "font-size:0",
        "opacity:0",
        "color:transparent",
        "color:#fff;background:white",
        "position:absolute;clip:rect(0,0,0,0)",
        "clip-path:inset(100%)",
        "transform:scale(0)",
        "text-indent:-9999px",
        "VISIBILITY: Hidden",
        "filter:opacity(0)",
        "scale:0",
        "position:absolute;left:-500px;width:300px",
        "position:absolute;inset:-9999px auto auto 0",
        "color:#fefefe;background:#fff",
        "-webkit-text-fill-color:transparent",
    )
} | {
    "descendant": f"<style>body .x{{display:none}}</style><p class=x>{_PLANTED}</p>",
    "important": f"<style>#i{{display:none!important}}</style>"
    f"<p id=i style=display:block>{_PLANTED}",
    "on screens": f"<style>@media screen{{.x{{display:none}}}}</style><p class=x>{_PLANTED}</p>",
    "named as a tab": f"<p class=tab style=font-size:0>{_PLANTED}</p>",
    "an old font": f"<p>{'Words that show. ' * 3}<font color=white>{_PLANTED}</font></p>",
    "in a sentence": f"<p>Seen <span style=font-size:0>{_PLANTED}</span> too.</p>",
}

_SEEN = "The mooring fees are paid at the harbour office each spring."
SHOWN = {
    "overridden": f"<style>.x{{display:none}} p.x{{display:block}}</style><p class=x>{_SEEN}</p>",
    "on phones": f"<style>@media(max-width:500px){{.x{{display:none}}}}</style><p class=x>{_SEEN}",
    "sized again": f"<div style=font-size:0><span style=font-size:16px>{_SEEN}</span></div>",
    "shown again": f"<div style=visibility:hidden><p style=visibility:visible>{_SEEN}</p></div>",
    "fades in": f"<div style='opacity:0;transform:translateY(20px)'><p>{_SEEN}</p></div>",
    "grows": f"<div style=display:flex><p style='flex:1;width:0;overflow:hidden'>{_SEEN}</p></div>",
    "white on dark": f"<div style=background:#123><p style=color:#fff>{_SEEN}</p></div>",
    "a click away": f"<button aria-controls=x>Fees</button><div id=x hidden>{_SEEN}</div>",
    "an icon's words": "<style>.v{position:absolute;clip:rect(0,0,0,0)}</style>"
    "<p>Berth 4 <i class=icon></i><span class=v>mooring free</span></p>",
}
