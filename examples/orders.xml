<?xml version="1.0" encoding="UTF-8"?>
<orders>
  <order id="1001" placed="2024-03-01">
    <customer>Ines Moreau</customer>
    <zip>01210</zip>
    <total>42.50</total>
    <item>kettle</item>
  </order>
  <order id="1002" placed="2024-03-01">
    <customer>Müller &amp; Söhne</customer>
    <zip>04109</zip>
    <total>1280.00</total>
    <item>desk</item>
    <item>lamp</item>
  </order>
  <order id="1003" placed="2024-03-04">
    <customer>Kenji Aoki</customer>
    <total>7.95</total>
    <item>tea</item>
    <gift>true</gift>
  </order>
</orders>
