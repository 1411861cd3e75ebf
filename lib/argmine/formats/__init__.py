from argmine.formats import aml, arggraph, brat, markup


def read_file(file, name):
    if file.suffix == ".ann":
        return [brat.read(file, name)]
    return [(aml if file.suffix == ".aml" else arggraph).read(file, markup.parse_xml(file), name)]
