package grounded

import (
	"maps"
	"slices"
	"strings"
)

// cue is a set of things that a word says about the numbers near it.
type cue uint64

const (
	cueTotal cue = 1 << iota
	cueAverage
	cueMedian
	cueExtreme
	cueCompare
	cueUp
	cueDown
	cuePer
	cueRest
	cueQuantifier
	cueRank // top 10

	cueAbout
	cueNearly
	cueOver
	cueUnder
	cueMore // a hedge only before cueThan
	cueLess
	cueThan

	cuePercent
	cuePoints
	cueTimes
	cueCurrency
	cueUnit

	cueName   // week 42
	cueRecent // last 7 days
	cuePeriod
	cueClock
	cueLink // joins the ends of a range or the parts of a date
	cueAbbreviation
	cueOf
	cueFromTo
	cueOr
	cueLimit
	cueGerman // which gives every noun a capital
	cueSince
	cueNot
	cueNet
	cueBetween
	cueRate
	cueJoin   // starts a new clause
	cuePlain  // says nothing about how a figure was worked out
	cueAmount // that is measured, not counted
	cueArticle
	cueWith   // brings in further rows
	cueBeyond // a supposition, or a group of rows that no label names

	cueChange = cueCompare | cueUp | cueDown
)

// word is what we know about a word, in any of the languages.
type word struct {
	cues    cue
	classes []string // each cue, by the first word that has it
	days    uint     // of the week that it stands for, as bits from Sunday on
	months  uint     // likewise, as bits from January on
	topic   string   // see topicWords
	ordinal int
	span    datePart // that it names
	month   int
	count   int       // that it spells
	scale   float64   // that it multiplies a number by
	periods []float64 // how many of it make a longer period, or of a shorter one make it
	smaller []float64 // how many of a smaller unit make one of it
}

var cueWords = map[cue]string{
	cueTotal: `total totaled totalled totaling totalling sum overall combined together altogether across cumulative collectively aggregate gemeinsam totalt sammanlagt
		all entire whole both including insgesamt gesamt gesamtumsatz gesamtwert summe zusammen totalisent totalise cumulé ensemble totale
		complessivamente suma conjunto juntos totaal samen łącznie razem 計 总 共`,
	cueAverage: `average averaged averaging avg mean typical typically blended weighted durchschnitt durchschnittlich durchschnittliche
		durchschnittlichen durchschnittlicher schnitt mittel mittlere mittleren unweighted moyen moyenne media medio promedio média médio średnie średnią snitt genomsnitt gemiddeld gemiddelde średnio średni średnia 均`,
	cueMedian: `median typical typically médiane médian mediana mediano mediaan mediana 央`,
	cueExtreme: `highest lowest largest smallest biggest most least best worst top bottom peak peaked max maximum min minimum record high low
		oldest newest latest longest shortest fastest slowest busiest quietest strongest weakest leads leading led leader range ranged
		ranging span between spread spike spiked höchste höchsten niedrigste niedrigsten größte größten meisten zwischen élevé maximal
		minimal entre mayor menor máximo mínimo maior massimo minimo maiores menores mayores hoogste laagste drukste tussen 最`,
	cueCompare: `change changed difference differ gap vs versus compared than against spread delta variance yoy mom qoq wow short left remaining
		earlier before previous prior ago worsened improved improvement eased past away off swing separated missed moved lead margin unterschied differenz gegenüber veränderung écart différence rapport variation
		diferencia frente variación diferença variação differenza rispetto verschil różnica 差 比`,
	cueUp: `up rose rise risen rising grew grow grown growth growing increase increased increasing gain gained climbed jump jumped added
		higher more above over ahead outpaced outweighed outnumbered outsold outperformed beat lift uplift surged rebounded exceeded stieg stiegen gestiegen anstieg wuchs legte wachstum mehr
		höher über hausse augmenté augmentation progressé croissance más aumento aumentó creció subió mais aumentou cresceu crescimento più
		cresciuto crescita steeg stijging meer wzrost 増 增`,
	cueDown: `down fell fall fallen falling drop dropped decline declined declining decrease decreased decreasing shrank shrunk lost lower less
		fewer below under behind trailed trails lagged lags cut reduced reduction dip dipped slipped saving saved sank gesunken rückgang weniger niedriger unter baisse baissé
		recul diminué moins menos cayó bajó caída disminuyó caiu queda meno calo daalde daling minder spadek 減 减`,
	cuePer: `per each every ratio rate roas roi je pro par por cada chaque ogni`,
	cueRest: `rest remaining remainder other excluding except outside übrigen restlichen autres reste resto demás restante altri overige
		leaving without apart aside besides non ohne außer hors sauf sin excepto excluyendo sem exceto tranne senza zonder buiten poza bez utan 除`,
	cueQuantifier: `all each every most none no several many some few any only alle keine tous aucun todos ninguno tutti`,
	cueRank:       `top bottom first last latest largest biggest smallest highest lowest best worst most leading past ersten letzten größten premiers derniers primeros últimos`,

	cueBeyond: `if would could will should assuming assume suppose pace projected projection forecast
		extrapolated annualized annualised implies implied needed need require required equivalent excluding without except apart aside
		weekend weekday half halves spring summer autumn winter morning afternoon evening night overnight consecutive streak
		monday tuesday wednesday thursday friday saturday sunday weekly monthly quarterly yearly annual annually
		quartile decile percentile deviation correlation
		wenn würde würden wäre wären hochgerechnet ohne wochenende wochenenden halbjahr si serait rythme hors sans
		sería ritmo sin excluyendo seria sem senza sarebbe zou zonder`,

	cueNot:     `not no non never without unused nicht kein keine pas sin sem não niet`,
	cueNet:     `net netto neto after remain minus profit surplus deficit`,
	cueAmount:  `amount value volume revenue sales spend spending cost profit output production traffic energy capacity weight umsatz umsatzes menge`,
	cueArticle: `the a an all its their our your my those these this that total entire whole overall combined der die das den dem des aller allen gesamten le la les l tous toutes el los las todos todas o os as il lo gli i het alle`,
	cueWith:    `including include incl plus or`,
	cueBetween: `between zwischen entre`,
	cueJoin:    `and but while whereas though although und aber et mais pero`,
	cueRate:    `rate ratio`,
	cuePlain: `with has have had having was are were been being there here their its our your you this that which who
		where when while whereas but also for into came come comes took take taken out account accounted just brought bring reached cost far
		used use saw see seen generated generate earned earn made make making worth went spent spend sold sell reach run ran stand stood produced
		produce carry carries carried still represent represented representing logged followed served serve though although now among drew
		much alone recorded reported registered posted delivered got contribute contributed contributing list listed
		hold held handle handled received receive paid gave give giving show shown shows sits sat amount amounted amounts number value
		figure result data share volume currently current then respectively period during time based clear clearly
		notably meanwhile however does did very well achieved cover covered contain include comprise consist key
		war waren wurde wurden hat hatte haben liegt lag liegen lagen beträgt betrug ein eine einen einem einer für aus nur erzielte kommt entfallen anteil
		est sont ont été était avec les une pour sur dans soit dont compte représente atteint élève enregistré
		con los las una fue fueron son tiene tienen tuvo hay representa alcanzó registró com uma foi foram tem teve são
		sono della delle nel gli het een heeft zijn met voor`,
	cueSince:  `since through until before after onward seit bis depuis desde hasta até sinds`,
	cueLimit:  `target threshold mark goal limit sla cap ziel grenze seuil objectif umbral objetivo meta soglia`,
	cueGerman: `der die das den dem und ist sind mit im auf bei`,
	cueAbout:  `about around approximately approx roughly circa ca some rund etwa ungefähr environ aproximadamente unos unas cerca alrededor ongeveer około 約 约`,
	cueNearly: `nearly almost close fast knapp presque près casi quase quasi bijna prawie`,
	cueOver: `over above exceed exceeded exceeding least beyond topping topped surpassed über oltre ruim boven ponad
		supera superan superaron superam superano acima dépasse dépassent`,
	cueUnder: `under below within unter sotto onder poniżej abaixo`,
	cueMore:  `more greater higher older longer larger mehr plus más mais più meer`,
	cueLess:  `less fewer lower younger shorter smaller weniger moins menos meno minder`,
	cueThan:  `than to als de que di dan`,

	cuePercent:  `percent pct prozent pourcent procent yüzde`,
	cuePoints:   `pp ppt pt pts point percentage prozentpunkt prozentpunkte prozentpunkten procentpunt punto ponto punti bp bps basis punkt punkty punktu procentenhet procentenheter ポ`,
	cueTimes:    `x times fold mal fach fache fois veces vezes volte keer 倍`,
	cueCurrency: `usd eur gbp chf jpy inr cad aud brl sek nok dkk pln rs us r zł kr dollar euro pound 円 元`,
	cueUnit:     `ms mm h d t g kb mb wh kwh ft mi lb lbs l`,

	cueName: `week wk day month quarter year fy step phase stage tier level rank ranked number no nr id version release sprint section figure table
		chart query option page item line row code status error http zip invoice ticket order case account store sku kw woche semaine semana`,
	cueRecent:       `last past previous prior next first trailing rolling recent preceding final letzten derniers dernières últimos últimas ultimi afgelopen`,
	cuePeriod:       `day week month quarter year hour minute tage tagen wochen monate monaten jahre jahren jour semaine mois an día dia semana meses año giorni mesi dag dagen maand jaar tag woche monat jahr semana mes giorno mese`,
	cueClock:        `am pm uhr utc 年 月 日 時 时 位`,
	cueLink:         `to and through thru of the bis und zum dem au et le à y el al de a e ao en tot till til`,
	cueAbbreviation: `vs approx ca rs no nr mio mrd tsd tys mln mld inc co st`,
	cueOf:           `of des der du del do da van av su sur`,
	cueOr:           `or and oder ou o`,
	cueFromTo:       `to from at auf von à al para`,
}

var monthWords = [...]string{
	"january jan januar janvier enero janeiro gennaio januari", "february feb februar février febrero fevereiro febbraio februari",
	"march mar märz mars marzo março maart", "april apr avril abril aprile", "may mai mayo maio maggio mei",
	"june jun juni juin junio junho giugno", "july jul juli juillet julio julho luglio", "august aug août agosto augustus",
	"september sep sept septembre septiembre setembro settembre", "october oct oktober octobre octubre outubro ottobre",
	"november nov novembre noviembre novembro", "december dec dezember décembre diciembre dezembro dicembre",
}

var ordinalWords = [...]string{
	"first erste ersten erstes premier première primer primero primera primeiro primo eerste",
	"second zweite zweiten zweites deuxième segundo segunda secondo tweede",
	"third dritte dritten drittes troisième tercer tercero terceiro terzo derde",
	"fourth vierte vierten viertes quatrième cuarto quarto vierde",
}

var spanWords = map[datePart]string{
	half:    "half halbjahr semestre halfjaar",
	quarter: "quarter quartal trimestre kwartaal",
	week:    "week woche semaine semana settimana",
}

var dayWords = map[uint]string{
	0b0000001: "sunday sonntag dimanche domingo domenica zondag",
	0b0000010: "monday montag lundi lunes lunedì maandag",
	0b0000100: "tuesday dienstag mardi martes martedì dinsdag",
	0b0001000: "wednesday mittwoch mercredi miércoles mercoledì woensdag",
	0b0010000: "thursday donnerstag jeudi jueves giovedì donderdag",
	0b0100000: "friday freitag vendredi viernes venerdì vrijdag",
	0b1000000: "saturday samstag samedi sábado sabato zaterdag",
	0b1000001: "weekend wochenende wochenenden",
	0b0111110: "weekday workday werktag werktage werktagen werkdag werkdagen laborables",
}

var seasonWords = map[uint]string{
	0b000000_011100: "spring frühjahr frühling printemps primavera",
	0b000011_100000: "summer sommer verano verão zomer",
	0b011100_000000: "autumn herbst automne otoño outono autunno herfst",
	0b100000_000011: "winter hiver invierno inverno",
}

var countWords = [...]string{
	2: "two duas zwei beide beiden deux dos dois ambos due twee", "three drei trois tres três tre drie", "four vier quatre cuatro quatro quattro",
	"five fünf cinq cinco cinque vijf", "six sechs seis sei zes", "seven sieben siete sete sette zeven", "eight acht huit ocho oito otto",
	"nine neun neuf nueve nove negen", "ten zehn dix diez dez dieci tien", "eleven", "twelve zwölf douze doce",
}

var scaleWords = map[float64]string{
	1e2:  "百",
	1e3:  "k thousand tsd tausend mille mil mila duizend tys 千 천 tusen tkr tis",
	1e4:  "万 만",
	1e5:  "lakh lac",
	1e6:  "m mm mn million mio millionen miljoner millón millones milhão milhões mi milione milioni mln miljoen milyon milionu milionů mkr mnkr mdp",
	1e7:  "crore cr",
	1e8:  "億 亿 억",
	1e9:  "b bn billion mrd milliarde milliarden md mds milliard bilhão bilhões bi miliardo miliardi mld miljard miljarder milyar",
	1e12: "t tn trillion 兆",
}

// Rows often hold a smaller unit than the answer speaks in.
var unitWords = map[string][]float64{
	"s sec second sekunden seconde segundo":    {1e3},
	"min minute minuten minuto":                {60, 60e3},
	"h hr hrs hour stunden heure hora":         {60, 3600},
	"day tage tagen jour día dia giorni dagen": {24, 1440, 86400},
	"week": {7},
	"year": {12, 365},
	"km kg kt mt t tonne ton tonnen tonnellate toneladas mwh gwh twh mw gw": {1e3, 1e6},
	"kb mb gb tb pb kib mib gib tib":                                        {1e3, 1e6, 1e9, 1e12, 1 << 10, 1 << 20, 1 << 30, 1 << 40},
}

var periodWords = map[string][]float64{
	"hour hourly stunde heure hora":                                                                      {24, 60},
	"day daily tag täglich jour día dia giorno dag":                                                      {7, 24, 30, 31, 365},
	"week weekly woche semaine semana settimana":                                                         {7, 52},
	"month monthly monat monatlich mois mes mensual mês mese maand":                                      {3, 6, 12, 30},
	"quarter quarterly quartal trimestre":                                                                {3, 4},
	"year yearly annual annually annualized annualised annualises annualizes arr jahr año ano anno jaar": {2, 4, 12, 52, 365},
}

var unknownWord = &word{}

// lexicon holds the known words by their hash.
var lexicon = func() map[uint64]*word {
	words := map[uint64]*word{}
	define := func(list string, set func(*word)) {
		for _, text := range strings.Fields(list) {
			hash := wordAt(text, 0).hash
			if words[hash] == nil {
				words[hash] = &word{}
			}
			set(words[hash])
		}
	}
	for _, c := range slices.Sorted(maps.Keys(cueWords)) {
		list := cueWords[c]
		class, _, _ := strings.Cut(list, " ")
		define(list, func(w *word) { w.cues, w.classes = w.cues|c, append(w.classes, class) })
	}
	for i, list := range monthWords {
		define(list, func(w *word) { w.month = i + 1 })
	}
	for _, list := range topicWords {
		topic, _, _ := strings.Cut(list, " ")
		define(list, func(w *word) { w.topic = topic })
	}
	for i, list := range ordinalWords {
		define(list, func(w *word) { w.ordinal = i + 1 })
	}
	for part, list := range spanWords {
		define(list, func(w *word) { w.span = part })
	}
	for days, list := range dayWords {
		define(list, func(w *word) { w.days = days })
	}
	for months, list := range seasonWords {
		define(list, func(w *word) { w.months = months })
	}
	for count, list := range countWords {
		define(list, func(w *word) { w.count, w.cues = count, w.cues|cueQuantifier })
	}
	for scale, list := range scaleWords {
		define(list, func(w *word) { w.scale = scale })
	}
	for list, smaller := range unitWords {
		define(list, func(w *word) { w.smaller, w.cues = smaller, w.cues|cueUnit })
	}
	for list, periods := range periodWords {
		define(list, func(w *word) { w.periods = periods })
	}
	return words
}()
