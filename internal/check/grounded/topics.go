package grounded

// topicWords holds words that stand for one another between an answer and the name of a column. The first of each list names the topic.
var topicWords = []string{
	`revenue rev sales turnover takings income gmv billed billings invoiced earned earn earnings brought generated grossed receipts inflow collections
		mrr arr raised umsatz umsatzes erlös erlöse erloes einnahmen ca chiffre recettes revenus ventes ventas ingresos facturación facturacion receita
		faturamento vendas ricavi fatturato incasso omzet przychód przychod przychodów intäkt intäkter omsättning`,
	`cost spend spent spending expense expenditure paid pay payments outflow bill opex cogs outlay charges kosten ausgaben aufwand coût cout dépenses
		depenses coste costo gasto custo despesa costi spesa uitgaven koszt kostnad`,
	`amount amt value worth balance bal valued principal betrag wert montant valeur importe monto valor saldo valore importo bedrag waarde wartość kwota`,
	`money usd eur gbp chf jpy brl mxn pln sek inr cad aud dollar euro pound`,
	`profit margin pnl ebitda ebit contribution gewinn marge deckungsbeitrag bénéfice benefice beneficio margen lucro margem utile margine winst zysk`,
	`price priced fare tariff rent asking preis miete prix tarif loyer precio preço preco prezzo prijs cena pris`,
	`salary wage payroll earns compensation gehalt lohn salaire salario sueldo salário stipendio`,
	`plan planned budget budgeted target goal quota forecast estimate estimated expected scheduled standard allocated soll ziel objectif prévu prevu
		presupuesto objetivo meta previsto orçamento obiettivo begroting`,
	`actual act ist réel reel réalisé real realizado`,
	`previous prev prior last ly py old before ago earlier opening start initial baseline vorjahr vormonat précédent anterior precedente vorig`,
	`current curr this ty cy now new after latest closing end today aktuell actuel atual`,
	`capacity cap available avail limit max slots possible full kapazität kapazitaet capacité capacite capacidad capacidade`,
	`used occupied utilised utilized utilisation utilization occupancy filled consumed belegt auslastung occupés ocupación ocupadas`,
	`units qty quantity volume sold pieces pcs items stück stueck menge quantité unités unidades cantidad quantidade pezzi stuks sztuk`,
	`count cnt n num number nb anzahl nombre número numero aantal liczba antal`,
	`average avg mean median per schnitt moyen moyenne medio media promedio`,
	`rate pct percent percentage ratio share quote anteil taux tasa taxa tasso`,
	`employees headcount staff people fte workforce workers hc mitarbeiter mitarbeitende beschäftigte effectif salariés empleados plantilla funcionários dipendenti`,
	`customers clients accounts subscribers subs members users base dau mau kunden nutzer abonnés clientes usuarios clienti klanten`,
	`orders transactions txn txns purchases bookings basket bestellungen aufträge commandes pedidos ordini bestellingen`,
	`visits visitors sessions traffic footfall attendance attended admissions guests besucher besuche visiteurs entrées entrees visitas visitantes visitatori`,
	`passengers pax riders ridership travellers travelers fahrgäste passagiere passagers voyageurs pasajeros passageiros reizigers`,
	`duration time minutes min mins hours hrs seconds sec ms took lasted latency wait waited dauer minuten stunden durée heures duración horas minutos`,
	`days day nights stay tage jours días dias giorni dagen dni`,
	`weight kg tonnes tons ton tonnage weighed weighs heaviest lightest gewicht tonnen poids peso toneladas`,
	`energy kwh mwh gwh power electricity consumption generation strom verbrauch énergie consommation energía consumo`,
	`distance km miles mi kilometres kilometers mileage drove driven strecke`,
	`area ha hectares sqft sqm m2 qm acres fläche flaeche surface superficie área`,
	`output produced production made harvest harvested yield yielded ertrag produktion récolte recolte producción cosecha produção`,
	`failed failures errors defects defective rejects rejected scrap scrapped faults fehler ausschuss échecs rebuts errores fallos`,
	`late delayed delay overdue arrears breached missed verspätet verspätung retard retraso atraso vencido ritardo`,
	`lost losses loss churn churned cancelled canceled cancellations leavers left attrition withdrawn gekündigt kündigungen résiliations bajas`,
	`won wins converted conversions conv completed passed approved succeeded successful good resolved`,
	`added adds hires hired joiners joined signups registrations registered enrolled acquired`,
	`returns returned refunds refunded retouren retours devoluciones resi`,
	`score rating rated stars csat satisfaction grade mark bewertung note nota puntuación`,
	`stock inventory hand bestand lager existencias estoque voorraad`,
}

// moneyTopics are those of columns that hold money.
const moneyTopics = " revenue cost amount money profit price salary "
