// The roster's sheet. It follows parts.typ.

#let chart(bars) = {
  set text(size: 9pt)
  let track(bar) = box(width: 100%, height: 2.5mm, fill: tint, {
    place(rect(width: bar.length * 1%, height: 100%, fill: if bar.kept { accent } else { colours.illegal }))
    for mark in bar.marks {
      place(top + left, dx: mark * 1% - 1pt, dy: -0.6mm, rect(width: 2pt, height: 3.7mm, fill: ink, stroke: 0.7pt + white))
    }
  })
  grid(
    columns: (auto, 1fr, auto, auto, auto),
    align: (left, left, right, right, left).map(side => side + horizon),
    column-gutter: 3mm,
    row-gutter: 1.9mm,
    ..bars.map(bar => (
      bar.category, track(bar), strong(bar.points), soft(bar.percent),
      if bar.kept { soft(bar.bounds) } else { text(colours.illegal, strong(bar.bounds)) },
    )).flatten(),
  )
}

#let finding(each) = block(
  width: 100%, inset: (x: 3mm, y: 2mm), fill: tint, above: 2mm,
  stroke: (left: 2pt + if each.severity == "error" { colours.illegal } else { colours.undecided }),
  {
    block[#strong(each.heading + ":") #each.message]
    if each.detail != "" { note(each.detail) }
    if each.quote != "" { block(soft(small(each.quote))) }
  },
)

#let carried(card) = {
  if card.equipment != "" { block(card.equipment) }
  for part in card.parts {
    block(inset: (left: calc.min(part.depth, 6) * 1em), {
      strong(part.name)
      if part.price != "" { soft(" (" + part.price + ")") }
      if part.equipment != "" { ": " + part.equipment }
    })
  }
  card.figures.map(named).join()
  card.notes.map(note).join()
}

#let cards(all) = all.map(card => {
  block(sticky: card.cards.len() > 0, together({
    set text(size: 10pt)
    grid(
      columns: (1fr, auto), column-gutter: 4mm, align: bottom,
      text(11.5pt, strong(card.name)) + h(2mm) + soft(size: 8pt, card.kinds), strong(card.price),
    )
    if card.profile.wide or card.profile.tables.len() == 0 {
      carried(card)
      tables(card.profile)
    } else {
      grid(columns: (1fr, auto), column-gutter: 5mm, pad(top: 0.8mm, carried(card)), tables(card.profile))
    }
    card.profile.remarks.map(named).join()
  }))
  if card.cards.len() > 0 {
    block(above: 3mm, inset: (left: 4mm), stroke: (left: 1.2pt + hairline.paint), cards(card.cards))
  }
}).join(block(spacing: 2mm, line(length: 100%, stroke: hairline)))

#block(inset: (bottom: 3mm), below: 4mm, stroke: (bottom: 2pt + accent), grid(
  columns: (1fr, auto), column-gutter: 6mm, align: (left + bottom, right + bottom),
  {
    block(below: 3mm, text(25pt, accent, strong(data.title)))
    block(soft(size: 11pt, data.rulebook + if data.variants.len() > 0 { ", with " + data.variants.join(", ") }))
    data.figures.map(named).join()
  },
  {
    block(fill: colours.at(data.verdict), inset: (x: 3mm, y: 2mm), below: 2.5mm,
      text(white, tracking: 0.1em, strong(upper(data.verdict))))
    for total in data.totals { block(text(11pt, strong(total))) }
  },
))
#if data.caution != "" {
  block(width: 100%, inset: 3mm, stroke: 1.5pt + colours.undecided, text(colours.undecided, strong(data.caution)))
}
#if data.bars.len() > 0 { block(below: 4mm, chart(data.bars)) }
#data.findings.map(finding).join()
#for group in data.groups {
  if group.title == "" { v(3mm) } else { heading(group.title) }
  cards(group.cards)
}
#if data.notes.len() > 0 {
  heading[Notes]
  two-columns(data.notes.map(named))
}
