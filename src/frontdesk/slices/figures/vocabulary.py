"""The words that bear on a figure, in the languages that the check knows. See `any_of`."""

SCALES = {
    1e3: "thousand tsd tausend mil mille milliers mila duizend tys тыс тысяч* 千 천",
    1e4: "万 萬 만",
    1e5: "lakh lakhs",
    1e6: "million* mn mm mio mill millon millones milione milioni milhao milhoes mi miljoen mln"
    " млн миллион* 百万",
    1e7: "crore crores 千万",
    1e8: "亿 億 억",
    1e9: "billion billions bn mrd milliard* md mds mil_millones miliardo miliardi bilhao bilhoes"
    " miljard mld млрд миллиард*",
    1e12: "trillion trillions tn billionen billon billones 兆 万亿",
}
PERCENT = (
    "percent per_cent pct prozent* por_ciento pour_cent per_cento por_cento procent процент*"
    " percentage_point* pp puntos_porcentuales points_de_pourcentage"
)
CURRENCIES = (
    "usd eur gbp chf jpy cny inr cad aud nzd mxn brl sek nok dkk pln czk rub dollar* dolar*"
    " us-dollar euro euros franken peso pesos reais yen rupee* kr zł руб* 元 円 美元 원"
)
ABOUT = (
    "about around roughly approximately approx some circa ca close_to near etwa rund ungefahr gut"
    " unos unas aproximadamente aprox alrededor_de cerca_de en_torno_a environ pres_de ongeveer"
    " около примерно ~ ≈ 约 約 およそ 약"
)
ABOVE = (
    "over above more_than at_least exceed* upwards_of north_of uber mehr_als mindestens mas_de"
    " por_encima_de superior_a superiores_a supera* al_menos plus_de au_moins oltre piu_di mais_de"
    " meer_dan ruim более свыше > ≥ 超过"
)
BELOW = (
    "under below less_than fewer_than at_most nearly almost shy_of short_of unter weniger_als knapp"
    " fast casi menos_de por_debajo_de moins_de presque quasi meno_di quase bijna minder_dan почти"
    " менее < ≤ 近"
)
FALLS = (
    "down fell fall* drop* declin* decreas* lower less fewer loss* lost lose* deficit* negativ*"
    " short* below behind under shrink* shrank shrunk dip* slip* slid cut reduc* minus refund*"
    " overdrawn owe* sank sink* gesunken ruckgang* zuruck* fiel* gefallen weniger niedriger"
    " verlust* verlor* unter fehl* baj* cay* caid* descen* disminu* menos menor perdi* retroce*"
    " debajo baiss* recul* chut* perte* moins diminu* calo perdit* queda caiu daling verlies"
    " сниз* паден* убыт* ▼ ↓ 下降 减少 減少 亏损"
)
RISES = (
    "up rose rise* risen grew grow* gain* increas* higher more climb* jump* stieg* gestiegen"
    " anstieg zuwachs wuchs* plus mehr hoher subi* creci* aument* hausse progress* ▲ ↑ 增长 増加"
)
TOTALS = (
    "total* overall altogether combined together in_all all sum adds_up add_up insgesamt gesamt*"
    " zusammen summe alle allen suma* conjunto todas todos ensemble tous toutes complessiv* totaal"
    " всего итого 合计 合計 总"
)
AVERAGES = "average* avg mean median durchschnitt* schnitt promedio media moyen* gemiddeld* 平均"
EXTREMES = (
    "highest lowest most least fewest best worst top bottom largest smallest biggest longest"
    " shortest busiest quietest slowest fastest strongest weakest cheapest oldest newest latest"
    " peak* max* min minimum high low lead* led rang* hochst* niedrigst* meist* wenigst* beste*"
    " großt* kleinst* starkst* schwachst* spitze* zwischen mayor menor mejor peor mas menos minim*"
    " entre between plus moins meilleur* 最"
)
COMPARISONS = (
    "than vs versus against compared_with compared_to ahead_of behind after before unlike except"
    " excluding without since until through ending over als gegenuber vergleich_zu vergleich_zum"
    " verglichen_mit vor hinter nach seit ohne außer que frente_a frente_al respecto_a respecto_al"
    " respecto_de comparado_con delante_de detras_de tras sin desde hasta par_rapport_a"
    " par_rapport_au devant derriere depuis sauf rispetto_a 比"
)
"""What follows one of these is a yardstick, and not what the sentence is about."""
EARLIER = (
    "previous* prior earlier before last_year last_month last_week"
    " vorjahr* vormonat* vorwoche vorquartal zuvor anterior* precedent*"
)
BASES = "per pro por par over under above below uber unter"
"""The next word is what a figure is set against, and not what it measures: $40 per hour."""
OWNERS = "the your our all den ihren los las sus les vos"
BINDERS = (
    "in for at on by from im fur bei am aus auf en para de del a au pour chez per nel em no na"
)
"""A row's name after a figure and one of these is that figure's: 12 in North."""
AND = "and or und oder sowie y e o et ou en и 和 と"
CONTRASTS = (
    "but while whereas followed vs versus against compared aber wahrend gefolgt gegenuber pero"
    " mientras seguid* frente mais tandis suivi* contre mentre"
)
BREAKS = f"{AND} {CONTRASTS} then"
LINKS = "to from with across on at auf aus mit bei con a sobre avec sur pour"
"""Words that end what belongs to the figure before them."""
UNTIL = "to through until bis bis_zum a al hasta au tot до 至 到"
RECENT = (
    "last past next previous prior trailing first letzte* vergangene* nachste* erste* ultim*"
    " proxim* primer* dernier* prochain* afgelopen последние 过去 過去 最近"
)
RANKS = "top bottom no nr rank ranked number platz rang puesto numero 前 第"
NUMBERED = (
    "week kw step option page section chapter table woche schritt seite abschnitt kapitel semana"
    " paso opcion pagina seccion capitulo semaine etape"
)
"""A number straight after one of these is a name, as in "week 14"."""
FILLERS = (
    "the a an of in for at on by to is are was were be been has have had with and or it its this"
    " that there we our you your per as from der die das den dem des ein eine einen und mit von im"
    " ist sind war waren hat el la los las un una de del y con en es son fue por le les du et est"
    " total sum count number num amount value n nb anzahl summe gesamt numero cantidad"
)

POINT_LANGUAGES = "the and was were is are with of for had has which that than your total_of 的 は"
COMMA_LANGUAGES = (
    "der die das und mit von ist sind waren betrug betragt lag liegt im insgesamt fur umsatz"
    " le les des est sont avec pour et au il di che sono della het een van zijn foi com nao"
    " и в на составил*"
)
EITHER_LANGUAGES = "el los las del con fue fueron y por una es"
"""Spanish is written with a decimal point in Mexico, and with a decimal comma in Spain."""

MONTHS = [
    "january jan januar janner enero ene janvier janv gennaio janeiro januari январ*",
    "february feb februar febrero fevrier fevr febbraio fevereiro februari феврал*",
    "march mar marz mrz marzo mars marco maart март*",
    "april apr abril abr avril avr aprile апрел*",
    "may mai mayo maggio maio mei мая маи мае",
    "june jun juni junio juin giugno junho июн*",
    "july jul juli julio juillet juil luglio julho июл*",
    "august aug agosto aout augustus август*",
    "september sep sept septiembre septembre settembre setembro сентябр*",
    "october oct oktober okt octubre octobre ottobre outubro октябр*",
    "november nov noviembre novembre novembro ноябр*",
    "december dec dezember dez diciembre dic decembre dicembre dezembro декабр*",
]
ORDINALS = [
    "first erste* primer premier primo primeiro",
    "second zweite* segundo deuxieme secondo",
    "third dritte* tercer troisieme terzo terceiro",
    "fourth vierte* cuarto quatrieme quarto",
]
WEEKDAYS = [
    "monday montag lunes lundi lunedi maandag",
    "tuesday dienstag martes mardi martedi dinsdag",
    "wednesday mittwoch miercoles mercredi mercoledi woensdag",
    "thursday donnerstag jueves jeudi giovedi donderdag",
    "friday freitag viernes vendredi venerdi vrijdag",
    "saturday samstag sabado samedi sabato zaterdag",
    "sunday sonntag domingo dimanche domenica zondag",
]
BEFORE_A_DAY = "am vom zum bis dem den ab seit"
SPANS_OF_TIME = (
    "day* week* month* quarter* year* hour* tag* woche* monat* quartal* jahr* stunde* dia dias"
    " semana* mes meses trimestre* ano anos hora* jour* semaine* mois ans giorni mesi dagen 天 日"
    " 个月 か月 周"
)
OPENERS = (
    "great good note here that this these those there they only just also both each every next"
    " second third then finally however meanwhile today yesterday what which when with your based"
    " across during other others none"
)
"""Words that start sentences, and so are no short form of a name that has them."""
