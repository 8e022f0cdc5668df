# BEGIN describe's former names
from orbat.exchange.print.render import as_html as as_html
from orbat.exchange.print.render import as_pdf as as_pdf
# END describe's former names
