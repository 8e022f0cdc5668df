// What the roster and the book share. Every value in `data` is a string, which typst never reads as markup.
#let data = json(bytes(sys.inputs.data))

#let ink = rgb("221e1b")
#let grey = rgb("675f57")
#let hairline = 0.5pt + rgb("d5ccbe")
#let tint = rgb("f4efe5")
#let accent = rgb("26415e")
#let colours = (legal: rgb("2c6a3f"), illegal: rgb("a5261d"), undecided: rgb("8f5a00"))

#let soft = text.with(fill: grey)
#let small = text.with(size: 9pt)
#let note(words) = block(soft(small(emph(words))))
#let named(each) = block(small[#if each.name != "" [#strong(each.name + ":") ]#each.text])

#let tables(profile) = for each in profile.tables {
  set text(size: 9pt)
  let cell(body) = context box(width: calc.max(measure(body).width, 3.6mm), body)
  show table: block.with(breakable: each.rows.len() > 12)
  table(
    columns: (if profile.wide { auto } else { 33mm },) + (auto,) * each.columns.len(),
    align: (x, _) => horizon + if x == 0 { left } else { center },
    inset: (x: 1.2mm, y: 1mm),
    stroke: (_, y) => if y > 1 { (top: 0.5pt + tint) },
    fill: (_, y) => if y == 0 { tint },
    table.header([], ..each.columns.map(name => cell(text(8pt, accent, strong(name))))),
    ..each.rows.map(row => (emph(row.first()), ..row.slice(1))).flatten(),
  )
}

// On one page, unless it is so long that it would leave a hole or run off the end.
#let together(body) = layout(room => block(
  width: 100%,
  breakable: measure(body, width: room.width).height > 70mm,
  body,
))

// Typst fills one column before it starts the next, so a list of less than a page is halved here.
#let two-columns(blocks) = layout(room => {
  let gutter = 9mm
  let heights = blocks.map(each => measure(each, width: (room.width - gutter) / 2).height + 2mm)
  let half = heights.sum(default: 0pt) / 2
  if half > 0.8 * room.height { return columns(2, gutter: gutter, blocks.join()) }
  let (cut, filled) = (0, 0pt)
  while cut < blocks.len() and filled + heights.at(cut) / 2 <= half {
    filled += heights.at(cut)
    cut += 1
  }
  let halves = (blocks.slice(0, cut).join(), blocks.slice(cut).join())
  block(breakable: false, grid(columns: (1fr, 1fr), column-gutter: gutter, ..halves))
})

#set document(title: data.title, date: none)
#set text(font: "Libertinus Serif", size: 10pt, fill: ink)
#set par(leading: 0.5em, spacing: 0.6em)
#set page(paper: "a4", margin: (x: 16mm, top: 15mm, bottom: 18mm), footer: context soft(size: 8pt, grid(
  columns: (1fr, auto),
  column-gutter: 5mm,
  [#(data.rulebook, ..data.variants).join(" + ") · rules #data.fingerprint],
  [#if data.at("caution", default: "") != "" [*Not the whole roster* · ]#counter(page).display("1 / 1", both: true)],
)))
#show heading.where(level: 1): it => block(
  width: 100%, above: 4.5mm, below: 2mm, inset: (bottom: 1.4mm), stroke: (bottom: 0.9pt + accent), sticky: true,
  text(9pt, accent, tracking: 0.1em, upper(it.body)),
)

